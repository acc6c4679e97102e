"""Lets AppTest run the real router; it can't run `st.App`."""

import app

app.main()
