"""Drawing charts, trees and scenes on a grid of terminal cells, without Textual."""
