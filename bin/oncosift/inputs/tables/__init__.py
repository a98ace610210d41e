"""Tables of any kind: files, headings and cells."""
