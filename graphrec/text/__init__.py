"""What is in a text: links, hashtags, mentions, words and topics."""
