"""Jobs, with their transcripts, run files and receipts."""
