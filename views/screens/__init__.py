"""What each key does on each screen, and where its panes go. Fronts only draw."""
