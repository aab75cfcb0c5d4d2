"""What every view is made with: safe text, the console, tables and highlighting."""
