"""What is said on GitHub and in chats, and the commands that come back."""
