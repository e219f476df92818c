"""The page that moderators work in."""
