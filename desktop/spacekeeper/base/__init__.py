"""What imports nothing else of ours."""
