"""The XML inside a workbook, so that a copy of the user's own can gain columns and lose nothing."""
