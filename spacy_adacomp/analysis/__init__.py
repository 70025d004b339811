"""Looking across many Docs: mining phrases, and finding similar compositions."""
