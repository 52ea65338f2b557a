"""Page layout: from words and their places to paragraphs and tables, for PDF and for OCR."""
