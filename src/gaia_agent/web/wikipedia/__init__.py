"""Wikipedia through the MediaWiki API: articles, old revisions and their history."""
