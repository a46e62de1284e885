"""From characters to words, sentences and trees."""
