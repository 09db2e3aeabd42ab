"""Moodle, through the web services that its mobile app uses."""
