"""The dashboard: one file a page. A page does no arithmetic."""
