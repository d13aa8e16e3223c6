"""Events, context, ledgers and routines."""
