"""What people look at: trees and shaded text in HTML, trees in a terminal, and reports."""
