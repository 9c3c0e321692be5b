"""What commands share: their options, and the text and tables that they print."""
