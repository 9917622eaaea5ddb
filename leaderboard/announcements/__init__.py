"""What organisers tell the people who take part: on pages, in a feed and by mail."""
