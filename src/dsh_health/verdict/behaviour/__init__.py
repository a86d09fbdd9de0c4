"""Rules about what the agent does, checked against the tool calls in this project's DSH sessions."""
