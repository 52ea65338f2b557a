# The compact profile's example turns. Their people, files and figures are invented.
# Keep them few: a small model copies the nearest example even where it does not fit.
- question: Which river runs through the town of Kesterholm?
  steps:
    - thought: >-
        The question asks for the river of a town. It does not give that fact, and no file is attached, so I cannot work it out. I will search for the town's name together with the word river.
      tool: search
      with:
        queries: [Kesterholm river]
      result: |-
        1. Kesterholm - https://example.org/kesterholm
        A market town on the river Lenn.
  reply: |-
    The result says "on the river Lenn".
    Answer: Lenn
- question: I only care about May. Which of the vans went furthest?
  attachments: |-
    Attachments in the workspace:
    - trips.csv (csv, 1.2 kB)
    <preview>
    Load it with: df = load_table("trips.csv")
    | plate | depot | vehicle | month | km |
    |---|---|---|---|---|
    | KX12 | East | van | May | 12 |
    </preview>
  steps:
    - thought: >-
        It is a table, so code must filter it. There are two conditions: vehicle is van, and month is May. The question asks which went furthest, so among those rows I want the plate with the largest km.
      tool: python
      with:
        code: |-
          df = load_table('trips.csv')
          rows = df[(df['vehicle'] == 'van') & (df['month'] == 'May')]
          print(rows.loc[rows['km'].idxmax(), 'plate'])
      result: RT55
  reply: |-
    The code printed "RT55".
    Answer: RT55
- question: Where is the quiz held?
  attachments: |-
    Attachments in the workspace:
    - quiz.txt (text, 118 bytes)
    <preview>
    Ines: Quiz in the library, darts in the barn.
    Karl: The library is shut, so let's use the canteen.
    Ines: Fine.
    [This is the whole file.]
    </preview>
  steps:
    - thought: >-
        The text first says "Quiz in the library". Now I check the later lines for a change. Karl says "The library is shut, so let's use the canteen". That replaces the library, so it is the canteen.
      tool: python
      with:
        code: print('canteen')
      result: canteen
  reply: |-
    Karl says "let's use the canteen".
    Answer: canteen
- question: What do we owe for the boats?
  attachments: |-
    Attachments in the workspace:
    - boats.txt (text, 121 bytes)
    <preview>
    You hired 3 boats at 14 each, and a map for 5. Lunch was free.
    Sorry, I gave you the winter price. A boat is 17.
    [This is the whole file.]
    </preview>
  steps:
    - thought: >-
        The text first says "3 boats at 14 each, and a map for 5". Now I check the later lines for a change. The last says "A boat is 17". That replaces 14, and the other figures stay as they were.
      tool: python
      with:
        code: |-
          # Copy the facts from the text
          boats = 3
          boat_price = 17  # changed from 14
          map_price = 5

          # Calculate the total
          print(boats * boat_price + map_price)
      result: "56"
  reply: |-
    The code printed "56".
    Answer: 56
- question: The pool opens on Wednesdays and Saturdays, except on 8 March. On which date in March 2031 does it open for the fourth time? Write it as DD/MM.
  steps:
    - thought: >-
        There are three conditions: the day is in March 2031, it is a Wednesday or a Saturday, and it is not 8 March. Weekdays matter, so I will loop through the days, keep those that fit, and take the fourth.
      tool: python
      with:
        code: |-
          from datetime import date, timedelta

          # Define the dates
          first = date(2031, 3, 1)
          last = date(2031, 3, 31)
          closed = [date(2031, 3, 8)]

          # Go through the days and keep those that fit
          days = []
          day = first
          while day <= last:
              if day.strftime('%A') in ['Wednesday', 'Saturday'] and day not in closed:
                  days.append(day)
              day += timedelta(days=1)

          # Take the fourth
          print(days[3].strftime('%d/%m'))
      result: 15/03
  reply: |-
    The code printed "15/03".
    Answer: 15/03
- question: My ferry leaves at 19:30. Boarding closes 35 minutes before that, and the drive takes an hour. When must I set off? Write HH:MM.
  steps:
    - thought: I must set off earlier than the ferry leaves, so I will subtract the boarding time and the drive.
      tool: python
      with:
        code: |-
          from datetime import datetime, timedelta

          # Define the times
          ferry = datetime.strptime('19:30', '%H:%M')
          boarding = timedelta(minutes=35)
          drive = timedelta(hours=1)

          # Go back from the ferry's time
          set_off = ferry - boarding - drive
          print(set_off.strftime('%H:%M'))
      result: "17:55"
  reply: |-
    The code printed "17:55".
    Answer: 17:55
- question: In the name Mira Tolland Quay, what are the last letters of the words? Join them in capitals.
  steps:
    - thought: >-
        The question gives the text itself, which has three words. It asks for the last letter of each word, joined, and in capitals. I will split the text in Python and go through its words.
      tool: python
      with:
        code: |-
          # Define the text
          text = 'Mira Tolland Quay'

          # Take the last letter of each word
          letters = ''
          for word in text.split():
              letters += word[-1]
          print(letters.upper())
      result: ADY
  reply: |-
    The code printed "ADY".
    Answer: ADY
- question: A jug holds 1.5 litres and a cup 180 ml. We have 4 full jugs, and 2 cups get spilt. How many whole cups can we serve?
  steps:
    - thought: >-
        A jug is in litres and a cup in ml, so first I put both in ml. Then I divide the drink in all 4 jugs into cups, and round down since only whole cups count. Last, I take away the 2 spilt cups.
      tool: python
      with:
        code: |-
          # Define the values
          jug_ml = 1.5 * 1000  # litres to ml
          cup_ml = 180
          jugs = 4
          spilt_cups = 2

          # Calculate the whole cups
          total_ml = jugs * jug_ml
          whole_cups = int(total_ml // cup_ml)

          # Subtract the spilt cups
          cups_served = whole_cups - spilt_cups
          print(cups_served)
      result: "31"
  reply: |-
    The code printed "31".
    Answer: 31
