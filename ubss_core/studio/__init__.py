"""What only the app needs: its cache, scene editing, lessons, and what each page draws."""
