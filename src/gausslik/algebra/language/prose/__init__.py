"""The words round the formulas: remarks, reasons, assumptions and units."""
