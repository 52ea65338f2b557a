# A question is [text, expected answer, attached file]. All are invented and model-written.

# The briefs were tuned on these, so their score says nothing about new questions.
development:
  files:
    sales.csv: |
      Region,Sales Rep,Units Sold,unit_price,Order Date
      North,Amara,14,2.50,2024-01-15
      South,Bruno,31,4.10,2024-01-20
      North,Chen,22,3.30,2024-02-02
      West,Dalia,9,12.00,2024-02-11
      South,Amara,17,4.10,2024-03-05
      West,Bruno,40,1.20,2024-03-19
    wetter.csv: |
      station;temp_max;rain mm
      Aach;21,5;0,4
      Bode;27,1;12,3
      Celle;19,8;7,7
      Dorf;24,0;3,1
    costs.csv: |
      id,category,amount
      1,Travel,"$1,240.50"
      2,Food,$86.20
      3,Travel,$310.00
      4,Office,$45.99
      5,Food,$12.35
    memo.txt: |
      Project Heron: notes of the meeting on 12 March

      Present: Olga Petrov (chair), Sam Whitlock, Nadia Farouk.
      The launch moves from 3 May to 17 June because the pumps arrive late.
      The budget is 48,500 euros. Sam Whitlock will order the 36 sensors.
      The door code of the test hall is 7294. The next meeting is in Lisbon.
    lighthouse.txt: |
      The Skerrow lighthouse was first lit in 1867 and stands 41 metres tall. Its first keeper,
      Angus Bell, served for 23 years, and was followed by Martha Quill. The lamp was made
      electric in 1952. The keeper's cat is called Biscuit, and the supply boat is the Grey Petrel.
    staff.csv: |
      emp_id,full_name,dept,salary_usd,remote
      101,Ines Duarte,Engineering,98000,yes
      102,Kofi Mensah,Sales,61000,no
      103,Lena Vogt,Engineering,112500,no
      104,Ravi Iyer,Support,47250,yes
      105,Tess Moran,Sales,73400,yes
    order.txt: |
      Order 5512 for Harbour Cafe
      Coffee beans: 14 bags
      Tea: 9 bags
      Price per bag: 12 dollars
      Wi-Fi password: mauve-otter-88
  questions:
    - ["What is 1234 * 5678?", 7006652]
    - ["What is 17.5% of 2,480?", 434]
    - ["Compute 2^10 - 144 / 12.", 1012]
    - ["What is the square root of 7056?", 84]
    - ["What is 22 divided by 7, rounded to three decimal places?", 3.143]
    - ["A train travels at 84 km/h for 2.5 hours. How many kilometres does it cover?", 210]
    - ["A school has 23 classes of 27 pupils. 48 pupils are absent. How many are present?", 573]
    - ["A jacket costs $80 and is discounted by 15%. What is the sale price?", 68]
    - ["Tom has 5 boxes with twelve eggs each. He breaks 7 eggs and buys 18 more. How many eggs does he have?", 71]
    - ["What is the average of 12, 19, 33 and 48?", 28]
    - ["Mia is three times as old as Leo. Leo is 9. What is the sum of their ages?", 36]
    - ["How many minutes are there in 3 days?", 4320]
    - ["What is the total number of units sold?", 133, sales.csv]
    - ["How many units were sold in the south?", 48, sales.csv]
    - ["Which sales rep made the single largest order by units?", Bruno, sales.csv]
    - ["What is the total revenue (units times price)?", 460.4, sales.csv]
    - ["Which region sold the most units overall?", West, sales.csv]
    - ["What is the highest temp_max in the attached file?", 27.1, wetter.csv]
    - ["Which station had the most rain?", Bode, wetter.csv]
    - ["What is the average rainfall? Give one decimal place.", 5.9, wetter.csv]
    - ["How much was spent on travel?", 1550.5, costs.csv]
    - ["How many expenses are above 50 dollars?", 3, costs.csv]
    - ["What is the door code?", 7294, memo.txt]
    - ["Who chaired the meeting?", Olga Petrov, memo.txt]
    - ["What is the budget, in euros?", 48500, memo.txt]
    - ["In which city is the next meeting?", Lisbon, memo.txt]
    - ["According to the file, in what year was the lamp made electric?", 1952, lighthouse.txt]
    - ["What is the name of the cat?", Biscuit, lighthouse.txt]
    - ["Who was the second keeper?", Martha Quill, lighthouse.txt]
    - ["How tall is the lighthouse in metres?", 41, lighthouse.txt]
    - ["Who has the lowest salary?", Ravi Iyer, staff.csv]
    - ["What is the highest salary in the Sales department?", 73400, staff.csv]
    - ["How many employees work remotely?", 3, staff.csv]
    - ["What is the sum of the salary_usd column? Answer with just the number.", 392150, staff.csv]
    - ["How many different departments are there?", 3, staff.csv]
    - ["How many units were sold in February?", 31, sales.csv]
    - ["How many bags were ordered in all?", 23, order.txt]
    - ["What do the coffee beans cost in total?", 168, order.txt]
    - ["What is the wifi password?", mauve-otter-88, order.txt]
    - ["A tank holds 950 litres. 137 litres leak out, then 64 are added. How many litres are in it?", 877]
    - ["Six friends split a bill of 213 euros equally. How much does each pay?", 35.5]
    - ["What is 48 multiplied by 37, minus 219? Reply with only the number.", 1557]
    - ["A rectangle is 13 m long and 7 m wide. What is its perimeter in metres?", 40]

# Written after the briefs were settled. Do not tune on these.
held_out:
  files:
    library.csv: |
      Branch,Genre,Loans,Late fees (EUR)
      Eastgate,Crime,412,38.40
      Eastgate,History,157,12.10
      Millbrook,Crime,298,51.75
      Millbrook,Poetry,44,3.20
      Quayside,History,236,19.90
      Quayside,Crime,365,27.65
      Quayside,Poetry,81,6.00
    turbines.csv: |
      turbine_id,site,kwh_out,downtime_h
      T-04,Moor,18240,3.5
      T-07,Coast,26915,11
      T-09,Moor,17388,0
      T-12,Ridge,22104,7.25
      T-15,Coast,25470,14.5
    ferry.txt: |
      Winter notice for the Holm ferry

      From 4 November the first crossing leaves at 07:40 and takes 25 minutes.
      The vessel Margit carries 120 passengers and 16 cars. While she is in dock in January,
      the Solveig takes her place. Lost property is kept by Henrik Aasen at the north pier.
    bees.txt: |
      Our club was founded in 1983 by the schoolteacher Ruth Okafor. It now has 64 members,
      who keep 211 hives between them. Last summer's best honey came from the lime trees in
      Carrow Park. Members pay 35 pounds a year, and the extractor can be borrowed for free.
  questions:
    - ["What is 8,417 times 263?", 2213671]
    - ["A cinema has 18 rows of 24 seats. If 157 seats are taken, how many are free?", 275]
    - ["A plumber charges a call-out fee of $45 plus $62 an hour. What does a job of 3.5 hours cost?", 262]
    - ["How many loans were there altogether?", 1593, library.csv]
    - ["What do the late fees of the Quayside branch add up to?", 53.55, library.csv]
    - ["What is the maximum downtime in hours?", 14.5, turbines.csv]
    - ["Which turbine produced the most energy?", T-07, turbines.csv]
    - ["How many cars can the Margit carry?", 16, ferry.txt]
    - ["Who keeps the lost property?", Henrik Aasen, ferry.txt]
    - ["In what year did the club begin?", 1983, bees.txt]
