"""Agent profiles: what each agent runs, is told and is allowed."""
