"""Works out what the rows of a sheet are: separate tables, headers, titles and totals."""
