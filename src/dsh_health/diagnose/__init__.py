"""One batch of tables to summaries and scores."""
