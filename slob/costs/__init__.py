"""What an order costs in a real market, by the square-root law and the market's own figures."""
