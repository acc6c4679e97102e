"""The app's figures as Plotly figures: what `ubss.plots` offers.

Most take a `scene`, which is a `Settings`, or a `Scene` of your own arrays, or None for the app's opening
scene. Further keywords change the settings, as in `cloud(epsilon=0.05)`.
"""
