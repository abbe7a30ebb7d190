"""The points of a sweep or a tuning: choosing them, measuring them and keeping them."""
