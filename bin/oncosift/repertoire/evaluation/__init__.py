"""What the held-out scores show: performance, comparisons, and the biology behind them."""
