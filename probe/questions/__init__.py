"""`probe ask` and `probe cite`: questions about scikit-learn, answered by experiment.

catalogue       reads the questions, each of which is one file in experiments/
identifying     finds the ones that the user means
observing       runs their experiments and controls in an environment
crosscheck      compares what an experiment saw with what the recorder saw
answers         concludes yes, no, n/a or unknown, and compares that with the shipped table
views/          shows the answers, with deciding_lines and snippets for a citation
"""
