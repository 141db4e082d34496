import unittest

from stocktake import compare, report


class CompareTest(unittest.TestCase):
    def test_counts_a_new_item(self):
        self.assertEqual(compare(["apple"], ["apple", "pear"]), (1, 0))

    def test_counts_a_second_item_of_the_same_kind(self):
        self.assertEqual(compare(["apple"], ["apple", "pear"]), (1, 0))


class ReportTest(unittest.TestCase):
    def test_order_is_no_change(self):
        self.assertEqual(report(["apple", "pear"], ["pear", "apple"]), "no changes")

    def test_a_swap_is_one_added_and_one_removed(self):
        self.assertEqual(report(["apple"], ["pear"]), "1 added, 1 removed")
