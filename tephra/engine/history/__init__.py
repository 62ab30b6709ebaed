"""What has been done, where its text is now, and how to take it back."""
