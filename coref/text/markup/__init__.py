"""Finding the prose in Markdown, HTML, transcripts, subtitles and e-mail."""
