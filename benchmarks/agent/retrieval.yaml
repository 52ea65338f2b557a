# Model-written and model-labelled.

# A reworded question, on another subject, for each built-in example.
reworded:
  wiki-as-of: Using the last 2020 version of Wikipedia's page, how many stations were on the metro line?
  wiki-first-mention: When did someone first put the nickname into the cyclist's Wikipedia entry?
  wiki-edit-count: What number of revisions did the encyclopedia page on origami get before 2011?
  wiki-old-template: In 2014, which albums were in the navbox at the bottom of the band's wiki page?
  wiki-project-page: Who put the volcano entry forward to become a featured article?
  archive-price: On the Wayback Machine, how much was the gym charging for membership in early 2013?
  archive-difference: Which product was on the shop's site in one year's snapshot but gone in the next?
  office-at-date: Who held the post of finance minister when the currency was devalued?
  old-country-name: Which state, since dissolved, was the painter a native of?
  release-notes: Which release of the Python package first dropped support for that flag?
  issue-tracker: On GitHub, on what day was the earliest resolved issue tagged "docs" created?
  paper-figure-in-methods: In that 2021 study of mussels, what centrifuge speed did the researchers use?
  author-earliest: What was the first article ever written by this paper's lead researcher?
  arxiv-versions: How did the page count change between v1 and v3 of the preprint?
  arxiv-month-count: How many astro-ph submissions from April 2018 mention comets in their titles?
  cited-reference: Who wrote the source that the survey gives for its statement on soil loss?
  paper-chart: What does the vertical axis of the second plot in the PDF show at its peak?
  pdf-table-total: Add up the staff numbers listed across the pages of the enclosed PDF's table.
  word-count-in-document: How many pages in the committee's 900-page publication contain the term "tariff"?
  erratum: After the corrigendum was issued, what effect size does the trial give?
  quote-check: I copied a line from a novel into my essay. Did I get any word of it wrong?
  legal-amendment: What wording did the last change to the statute delete from its third clause?
  sheet-filtered-sum: From the Excel file, what were the takings on weekdays, leaving out cancelled bookings?
  sheet-colours: How many boxes in this Excel rota have a purple background?
  sheet-grid-path: The sheet is a maze with black squares as obstacles. How few moves reach the exit?
  sheet-hidden: What figure was finally signed off in this Excel cost plan, counting any notes in it?
  sheet-join: Match the customers file to the purchases file. Who bought the most items?
  csv-messy-numbers: What is the mean of the sensor values in this semicolon-separated log with gaps?
  table-ratio: Per head of population, which province has the most libraries?
  web-table-rank: Which country came last in the championship's medal standings? Break ties by name.
  slides-count: In this PowerPoint deck, on how many pages does a bird come up?
  document-tracked: With all revisions accepted, what rent does the docx lease state?
  archive-members: Given the compressed folder of CVs and the job advert, how many candidates qualify?
  nested-json: How many entries of this JSON-LD dump list at least three editors?
  protein-distance: In the PDB file, what is the distance between the first and the last alpha carbon?
  run-script: What is the output of this .py script?
  search-form: Using the filters on the patent office's database, how many results are there for 1912?
  many-pages: Going through each of the blog's forty posts, which tag is used the most?
  multi-hop: What river runs through the birthplace of the coach of the club that this striker first joined?
  museum-record: Who donated the item with inventory code 1931.44 to the gallery?
  official-statistic: By the national census bureau's data, what is the difference in inhabitants from 2001 to 2011?
  blocked-page: The newspaper story's link is dead now. What reason did it give for the strike?
  foreign-source: What do Czech-language sites say the village choir's conductor is called?
  sports-season: How many stolen bases did the club's home run leader record that year?
  picture-count: In this photo, what is the number of cars in the yard?
  picture-numbers: Total the amounts shown in the image of the invoice.
  picture-geometry: Work out the surface of the blue polygon in the drawing from its labelled sides.
  chess-position: Black to play on this board. What is the best continuation?
  audio-list: Listen to the mp3 and list the tools that the caller says to bring.
  audio-not-words: What animal can be heard in the background of the sound clip, and how many voices?
  video-speech: In the YouTube clip, what does the chef say after being asked about salt?
  video-most-at-once: At most, how many dancers appear simultaneously in the footage?
  logic-grid: Four friends drive different cars and sit in a row. From the hints, who owns the van?
  liars: Knights never deceive and knaves always do. From their statements, who is a knight?
  game-probability: What are the odds of coming out ahead in this coin-tossing contest?
  worst-case: How many socks must you take out in the dark to be certain of a pair?
  cipher: Decode this note, which was encrypted with a Caesar shift.
  letter-grid: Which dictionary entry can be spelled by moving between adjacent tiles on this board?
  made-up-rules: Translate "we saw the fox" into the fictional tongue, using its rules below.
  check-digit: Which missing figure makes this barcode pass validation?
  scheduling: What is the minimum number of rooms required to host all these meetings?
  unit-conversion: How many gallons per minute is a pump moving if it shifts 40 cubic metres an hour?
  scaled-answer: Give the country's exports in billions, to the closest five billion.
  percent-change: What was the relative increase in enrolment, in per cent to two decimals?
  date-span: How long, in days, was it from the treaty's signing to the queen's death?
  time-zones: If the call starts at nine in Tokyo, what does the clock show in Lima?
  statistics: Compute the sample variance and the median of this list of values.
  strict-category: Which of these foods count as true nuts to a botanist? Sort them A to Z.

# Questions that no example helps with.
unrelated:
  - Hello, how are you today?
  - Write a haiku about autumn.
  - What is the capital of Portugal?
  - Give me a synonym of "happy".
  - Why is the sky blue?
  - What is 17 * 23?
  - Recommend a recipe for lentil soup.
  - Should I repot my fern?
  - Explain what a monad is.
  - Who painted the Night Watch?
  - Is it rude to refuse a wedding invitation?
  - What rhymes with silver?

# For each long document: a question, then the words that one piece must hold to answer it.
passages:
  wikipedia_duck.html:
    - ["Which continent has no ducks?", except Antarctica]
    - ["Who showed that a quack does echo?", University of Salford]
    - ["Why is bread bad for ducks?", pollutes waterways]
    - ["How many are killed for food annually?", 3 billion]
    - ["Which raptor can take one in mid-air?", peregrine falcon]
    - ["What did the name originally mean?", dūce]
    - ["Which towns have the bird on their shield?", Lubāna]
    - ["How long do mates stay together?", only lasts one year]
    - ["What superfamily do they belong to?", Anatoidea]
    - ["Who found that they are the funniest animal?", Richard Wiseman]
    - ["What is the comb along the bill for?", strains the water]
    - ["What is the males' drab summer plumage called?", eclipse]
  wikipedia_time_loop_films.html:
    - ["In what year did a film show a weatherman reliving a day?", "1993", Phil Connors, "| Year |"]
    - ["Which film has thieves failing to rob a bingo hall?", Vandits, "| Year |"]
    - ["When was the one about soldiers fighting Mimics made?", Edge of Tomorrow, "| Year |"]
    - ["Which film has a groom waking in a lift?", hotel elevator, "| Year |"]
    - ["Where do three nephews repeat Christmas?", Huey, "| Year |"]
    - ["Which film is about friends who board a cruise ship after a storm?", cruise ship, "| Year |"]
    - ["In which film does a girl build a time machine to save her brother?", See You Yesterday, "| Year |"]
    - ["Which film concerns a rally and a chief minister?", Maanaadu, "| Year |"]
  nics-background-checks-2015-11-rotated.pdf:
    - ["How many permit checks did Illinois have?", "87,190", Permit]
    - ["Handgun checks in Florida?", "50,796", Handgun]
    - ["Long gun checks in Alaska?", "3,209", Long Gun]
    - ["How many permit checks did Indiana have?", "81,935", Permit]
    - ["Permit checks in North Carolina?", North Carolina, Permit]
    - ["Handgun checks in the Virgin Islands?", Virgin Islands, Handgun]
