"""Text codecs that several stages share. Of the rest of the tracker they know only its errors."""
