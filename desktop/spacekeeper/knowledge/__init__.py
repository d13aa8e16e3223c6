"""The work record: events, context, ledgers, and the routines that write them."""
