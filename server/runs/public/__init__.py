"""Games as the public reads them: redacted once, stored in pieces, and streamed."""
