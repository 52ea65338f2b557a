"""Search: the web's engines, Wikipedia and the catalogues of papers."""
