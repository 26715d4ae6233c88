"""Training an extractor. Only this package needs torch and transformers."""
