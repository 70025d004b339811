"""The prose of documents, message files and subtitles, with its place in the file."""
