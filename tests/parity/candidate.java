package shop;

import static org.junit.Assert.*;
import org.junit.Test;

public class TillTest {
    @Test
    public void addsTwoPrices() {
        Till till = tillWith(3, 4);
        assertEquals("the total of the receipt", 7, till.total());
    }
    @Test
    public void acceptsAFreeItem() {
        Till till = tillWith(0, 1828);
        assertEquals("the total of the receipt", 1828, till.total());
    }
    @Test
    public void sumsLargePrices() {
        Till till = tillWith(90210, 77);
        assertEquals("the total of the receipt", 90287, till.total());
    }
    @Test
    public void startsFromTheFirstPrice() {
        Till till = tillWith(5, 0);
        assertEquals("the total of the receipt", 5, till.total());
    }
    @Test
    public void countsEqualPricesTwice() {
        Till till = tillWith(12, 12);
        assertEquals("the total of the receipt", 24, till.total());
    }
    @Test
    public void keepsOddCents() {
        Till till = tillWith(199, 1);
        assertEquals("the total of the receipt", 200, till.total());
    }
    @Test
    public void carriesPastAThousand() {
        Till till = tillWith(999, 2);
        assertEquals("the total of the receipt", 1001, till.total());
    }
    @Test
    public void ignoresNothing() {
        Till till = tillWith(0, 0);
        assertEquals("the total of the receipt", 0, till.total());
    }
    @Test
    public void handlesOneCoin() {
        Till till = tillWith(1, 0);
        assertEquals("the total of the receipt", 1, till.total());
    }
    @Test
    public void sumsInAnyOrder() {
        Till till = tillWith(4, 3);
        assertEquals("the total of the receipt", 7, till.total());
    }
}
