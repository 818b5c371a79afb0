Receipt
