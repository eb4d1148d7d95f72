package shop;

import static org.junit.Assert.*;
import org.junit.Test;

public class Till_ESTest {
  @Test(timeout = 4000)
  public void test0() throws Throwable {
      Till till0 = new Till();
      till0.add(3);
      till0.add(4);
      assertEquals("Größe", 7, till0.total());
  }
  @Test(timeout = 4000)
  public void test1() throws Throwable {
      Till till0 = new Till();
      till0.add(0);
      till0.add(1828);
      assertEquals("Größe", 1828, till0.total());
  }
  @Test(timeout = 4000)
  public void test2() throws Throwable {
      Till till0 = new Till();
      till0.add(90210);
      till0.add(77);
      assertEquals("Größe", 90287, till0.total());
  }
  @Test(timeout = 4000)
  public void test3() throws Throwable {
      Till till0 = new Till();
      till0.add(5);
      till0.add(0);
      assertEquals("Größe", 5, till0.total());
  }
  @Test(timeout = 4000)
  public void test4() throws Throwable {
      Till till0 = new Till();
      till0.add(12);
      till0.add(12);
      assertEquals("Größe", 24, till0.total());
  }
  @Test(timeout = 4000)
  public void test5() throws Throwable {
      Till till0 = new Till();
      till0.add(199);
      till0.add(1);
      assertEquals("Größe", 200, till0.total());
  }
  @Test(timeout = 4000)
  public void test6() throws Throwable {
      Till till0 = new Till();
      till0.add(999);
      till0.add(2);
      assertEquals("Größe", 1001, till0.total());
  }
  @Test(timeout = 4000)
  public void test7() throws Throwable {
      Till till0 = new Till();
      till0.add(0);
      till0.add(0);
      assertEquals("Größe", 0, till0.total());
  }
  @Test(timeout = 4000)
  public void test8() throws Throwable {
      Till till0 = new Till();
      till0.add(1);
      till0.add(0);
      assertEquals("Größe", 1, till0.total());
  }
  @Test(timeout = 4000)
  public void test9() throws Throwable {
      Till till0 = new Till();
      till0.add(4);
      till0.add(3);
      assertEquals("Größe", 7, till0.total());
  }
}
