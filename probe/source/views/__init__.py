"""Shows definitions, call trees and histories."""
