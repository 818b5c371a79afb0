<library xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
  <item xsi:type="book" cover="HARD"><year>1999</year></item>
</library>
