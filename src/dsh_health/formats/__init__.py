"""Writers: a document or a table in, text out."""
