<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests">
<testsuite name="pytest" errors="0" failures="1" skipped="0" tests="4">
<testcase classname="tests.test_stocktake.CompareTest" name="test_counts_a_new_item" />
<testcase classname="tests.test_stocktake.CompareTest" name="test_counts_a_second_item_of_the_same_kind" />
<testcase classname="tests.test_stocktake.ReportTest" name="test_a_swap_is_one_added_and_one_removed"><failure message="AssertionError: 'no changes' != '0 added, 1 removed'&#10;- no changes&#10;+ 0 added, 1 removed">self = &lt;test_stocktake.ReportTest testMethod=test_a_swap_is_one_added_and_one_removed&gt;

    def test_a_swap_is_one_added_and_one_removed(self):
&gt;       self.assertEqual(report(["apple"], []), "0 added, 1 removed")
E       AssertionError: 'no changes' != '0 added, 1 removed'
E       - no changes
E       + 0 added, 1 removed

tests/test_stocktake.py:19: AssertionError</failure></testcase>
<testcase classname="tests.test_stocktake.ReportTest" name="test_order_is_no_change" /></testsuite></testsuites>
