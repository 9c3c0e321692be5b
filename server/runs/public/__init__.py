"""Games as the public reads them: redacted once, stored in rows, and streamed."""
