"""What one file declares, imports and uses, by the `ScopeRules` of its language."""
