"""What one file declares, imports and uses. To add a language, add a row to `dialects.DIALECTS`."""
