"""The tokenizer, grammar and rule reader that the text format, FCL and FLL share."""
