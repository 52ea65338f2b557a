"""What the model may call: thin typed functions that join the capabilities below."""
