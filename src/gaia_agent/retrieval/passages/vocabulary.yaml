# What a reader knows about the words of questions and documents.

# Words that say how to answer, or that name the document itself. They count for little.
framing: >
  according answer approximate approximately article ascending based calculate calculated clearly
  compute considering decimal decimals defined descending directly document enumerate example
  explain float following format formatted give given help information int integer judgment list
  many mentioned much page paper places please primarily provide provided question report respond
  response return round rounded shown slide state string tell use used using utilizing want write

# Names for one thing. A question that has any of them is also searched for the others.
synonyms:
  - [revenue, net sales, total sales, turnover, top line, topline]
  - [cost of goods sold, COGS, cost of sales, cost of revenue, cost of products sold]
  - [capital expenditures, capex, capital spending, purchases of property, additions to property,
     payments for property]
  - [PP&E, PPE, PPNE, property plant and equipment, property and equipment, fixed assets]
  - [net income, net earnings, net profit, net loss, profit for the year, bottom line]
  - [operating income, operating profit, income from operations, operating earnings, EBIT]
  - [gross profit, gross margin]
  - [D&A, depreciation and amortization, depreciation and amortisation]
  - [SG&A, selling general and administrative]
  - [R&D, research and development]
  - [EPS, earnings per share]
  - [accounts receivable, trade receivables, receivables, AR]
  - [accounts payable, trade payables]
  - [shareholders equity, stockholders equity, shareholders funds]
  - [operating cash flow, cash from operations, cash flow from operations, operating activities]
  - [FCF, free cash flow]
  - [share repurchases, stock repurchases, buybacks, repurchases of common stock]
  - [debt, borrowings]
  - [FX, foreign exchange, foreign currency]
  - [legal proceedings, litigation, lawsuits]
  - [acquisitions, business combinations]
  - [employees, headcount, workforce]
  - [CEO, chief executive officer]
  - [CFO, chief financial officer]
  - [AGM, annual general meeting, annual meeting]
  - [Q1, first quarter]
  - [Q2, second quarter]
  - [Q3, third quarter]
  - [Q4, fourth quarter]
  - [USA, United States, U.S.]
  - [telephone, phone, tel]
  - [email, e-mail]
  - [website, www, http]

# Tables that go by a standard title. `measures` are worked out from their rows.
statements:
  - titles: [income statement, statement of income, statement of operations, statement of earnings,
             profit and loss, P&L, statement of profit or loss]
    measures: [revenue, cost of goods sold, COGS, gross margin, gross profit, operating margin,
               operating income, net income, net margin, profit margin, EBITDA, EBIT, EPS,
               effective tax rate, interest coverage, interest expense, return on assets, ROA,
               return on equity, ROE, turnover, days payable, DPO, days sales, DSO, days inventory,
               DIO, cash conversion cycle, payout ratio, retention ratio, capital intensive]
  - titles: [balance sheet, statement of financial position, statement of financial condition]
    measures: [total assets, total liabilities, current assets, current liabilities, quick ratio,
               current ratio, cash ratio, working capital, liquidity, debt, leverage, equity,
               book value, inventory, accounts payable, accounts receivable, PP&E, PPNE,
               return on assets, ROA, ROE, turnover, days payable, DPO, days sales, DSO, DIO,
               cash conversion cycle, capital intensive]
  - titles: [cash flow statement, statement of cash flows]
    measures: [cash flow, FCF, capital expenditures, capex, depreciation, D&A, EBITDA, dividends,
               payout ratio, retention ratio, operating activities, investing activities,
               financing activities, cash from operations, capital intensive]
