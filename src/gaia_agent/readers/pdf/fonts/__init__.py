"""What a font's glyphs spell and measure, where the file does not say."""
